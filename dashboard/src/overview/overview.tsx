import { Button } from '@mantine/core';
import { Link } from 'react-router';
import { useMay } from '../api/session';
import { Page } from '../ui/layout';
import { Accounts } from './accounts';
import { AddPaperAccount } from './add-paper-account';
import { Attention } from './attention';
import { Checklist } from './checklist';

export function Overview() {
  const actions = useMay('manage') && (
    <>
      <AddPaperAccount />
      <Button component={Link} to="/connect">
        Connect MT5
      </Button>
    </>
  );
  return (
    <Page title="Overview" actions={actions}>
      <Attention />
      <Checklist />
      <Accounts />
    </Page>
  );
}
