import { Accordion, SimpleGrid, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useAccount } from '../account/context';
import { api, type Schemas } from '../api/client';
import { useMay } from '../api/session';
import type { Fields } from '../ui/fields';
import { Form } from '../ui/form';
import { Facts, Hint, Loaded, Section } from '../ui/layout';
import { saveLimits } from './changes';
import { describeLimits } from './describe';
import { limitFields, typedLimits } from './fields';
import { fieldsIn, type Group, hasLimitIn, HINTS } from './groups';
import { NewsRules, SymbolCurrencies } from './news-rules';
import { Programme } from './programme';
import { Room } from './room';
import { Blackouts, TradingHours } from './times';
import { wholeRules } from './whole-rules';

type Limits = Schemas['Limits'];

const COLUMNS = { base: 1, md: 2 };
const EVERYDAY: Group[] = [
  'Size',
  'Risk per trade',
  'Daily loss',
  'Drawdown',
  'Stop losses',
  'Symbols',
  'Day and weekend',
];
const CHALLENGE: Group[] = ['Size and target', 'Days and best day'];
const CONDUCT: Group[] = ['Open risk and pauses', 'Holding, requests and MT5', 'Copying'];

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
            {mayManage ? <Editors limits={limits} /> : <Summary limits={limits} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function Editors({ limits }: { limits: Limits }) {
  const isInUse = {
    challenge: hasLimitIn(CHALLENGE, limits),
    conduct: hasLimitIn(CONDUCT, limits),
    news: Boolean(limits.news ?? limits.symbol_currencies),
  };
  return (
    <>
      <Programme limits={limits} />
      <SimpleGrid cols={COLUMNS}>
        <Groups groups={EVERYDAY} limits={limits} />
        <Stack>
          <TradingHours limits={limits} />
          <Blackouts limits={limits} />
        </Stack>
      </SimpleGrid>
      <Accordion
        multiple
        order={2}
        defaultValue={Object.entries(isInUse).flatMap(([fold, isOn]) => (isOn ? fold : []))}
      >
        <Fold id="challenge" title="A challenge: target, days and best day">
          <Groups groups={CHALLENGE} limits={limits} />
        </Fold>
        <Fold id="conduct" title="Conduct: open risk, pauses, trades made in MT5 and copying">
          <Groups groups={CONDUCT} limits={limits} />
        </Fold>
        <Fold id="news" title="Around the news">
          <NewsRules limits={limits} />
          <SymbolCurrencies limits={limits} />
        </Fold>
      </Accordion>
    </>
  );
}

function Fold({ id, title, children }: { id: string; title: string; children: ReactNode }) {
  return (
    <Accordion.Item value={id}>
      <Accordion.Control px={0}>{title}</Accordion.Control>
      <Accordion.Panel styles={{ content: { paddingInline: 0 } }}>
        <SimpleGrid cols={COLUMNS}>{children}</SimpleGrid>
      </Accordion.Panel>
    </Accordion.Item>
  );
}

function Groups({ groups, limits }: { groups: Group[]; limits: Limits }) {
  const { account } = useAccount();
  const fields = limitFields({ account: account.id, currency: account.live?.currency ?? undefined, zone: limits.zone });
  return groups.map((group) => (
    <Section key={group} title={group} hint={HINTS[group]}>
      <Form<Limits, object>
        page
        onlyChanges
        verb="Save"
        fields={fieldsIn(group, fields) as Fields<Limits>}
        initial={typedLimits(limits)}
        send={(edits) => saveLimits(account.id, (latest) => wholeRules(edits, latest))}
      />
    </Section>
  ));
}

function Summary({ limits }: { limits: Limits }) {
  const facts = describeLimits(limits, useAccount().account.live?.currency ?? undefined);
  return (
    <>
      <Section title="Limits" hint="An owner or an admin can change them.">
        {Object.keys(facts).length > 0 ? <Facts facts={facts} /> : <Hint>None are set.</Hint>}
      </Section>
      <SimpleGrid cols={COLUMNS}>
        <TradingHours limits={limits} />
        <Blackouts limits={limits} />
      </SimpleGrid>
    </>
  );
}
