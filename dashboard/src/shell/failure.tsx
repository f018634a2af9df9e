/** What stands in for a page that cannot be shown. Trading goes on meanwhile, so Kill all must stay in reach. */
import { Alert, Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { isRouteErrorResponse, useRouteError } from 'react-router';
import { lastWorkspace } from '../api/last-workspace';
import { KillAll } from '../overview/kill-switch';
import { Page } from '../ui/layout';
import { PublicPage } from './public-page';

const TITLE = 'This page failed';

function Cause() {
  const error = useRouteError();
  const cause = isRouteErrorResponse(error) ? error.statusText : error instanceof Error ? error.message : String(error);
  return (
    <>
      <Alert color="red" title="Your accounts go on trading" className="wrap">
        {cause}
      </Alert>
      <Group>
        <Button variant="default" onClick={() => location.reload()}>
          Load it again
        </Button>
      </Group>
    </>
  );
}

/** Inside the shell, whose header has Kill all. */
export function PageFailure() {
  return (
    <Page title={TITLE}>
      <Cause />
    </Page>
  );
}

export function ShellFailure() {
  return (
    <WithoutShell title={TITLE}>
      <Cause />
    </WithoutShell>
  );
}

/** Offers Kill all for the workspace that was shown last, since the person's workspaces may not be known now. */
export function WithoutShell({ title, children }: { title: string; children: ReactNode }) {
  const workspace = lastWorkspace.read();
  return (
    <PublicPage title={title}>
      {children}
      {workspace && <KillAll workspace={workspace} />}
    </PublicPage>
  );
}
