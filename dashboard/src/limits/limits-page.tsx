import { SimpleGrid, Stack } from '@mantine/core';
import { useAccount } from '../account/context';
import { describeLimits } from '../account/limit-fields';
import { api, type Schemas } from '../api/client';
import { useMay } from '../api/session';
import type { Fields } from '../ui/fields';
import { Form } from '../ui/form';
import { Facts, Hint, Loaded, Section } from '../ui/layout';
import { saveLimits, wholeRules } from './changes';
import { limitGroups, withUnits } from './groups';
import { Room } from './room';
import { Blackouts, TradingHours } from './times';

type Limits = Schemas['Limits'];

export function AccountLimits() {
  const { here } = useAccount();
  const query = api.useQuery('get', '/v1/accounts/{account}/limits', here);
  const mayManage = useMay('manage');
  return (
    <>
      <Room />
      <Loaded query={query}>
        {(limits) => (
          <>
            <Hint>Limits hold for every AI app, alert, program and person. Closing always works.</Hint>
            {!mayManage && <Summary limits={limits} />}
            <SimpleGrid cols={{ base: 1, md: 2 }}>
              {mayManage && <Groups limits={limits} />}
              <Stack>
                <TradingHours limits={limits} />
                <Blackouts limits={limits} />
              </Stack>
            </SimpleGrid>
          </>
        )}
      </Loaded>
    </>
  );
}

function Groups({ limits }: { limits: Limits }) {
  const { account } = useAccount();
  return limitGroups(account.id, account.live?.currency ?? 'money', limits).map(({ title, hint, fields }) => (
    <Section key={title} title={title} hint={hint}>
      <Form<Limits, Limits>
        page
        onlyChanges
        verb="Save"
        fields={fields as Fields<Limits>}
        initial={withUnits(limits)}
        send={(edits) => saveLimits(account.id, (latest) => wholeRules(edits, latest))}
      />
    </Section>
  ));
}

function Summary({ limits }: { limits: Limits }) {
  const facts = describeLimits(limits);
  return (
    <Section title="Limits" hint="An owner or an admin can change them.">
      {Object.keys(facts).length > 0 ? <Facts facts={facts} /> : <Hint>None are set.</Hint>}
    </Section>
  );
}
