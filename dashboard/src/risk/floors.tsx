import { Stack, Text } from '@mantine/core';
import { LOSS_RULES } from '../../../src/trading/limits';
import { FLOOR_NAMES } from '../../../src/wording/status';
import { useAccount } from '../account/context';
import type { Schemas } from '../api/client';
import { Gauge } from '../limits/gauge';
import { moment, money } from '../ui/format';
import { Hint, Section, To } from '../ui/layout';

export function Floors({ status }: { status: Schemas['RiskStatus'] }) {
  const { account } = useAccount();
  const { limits, gauges, currency, open_risk, at_reset, day_ends_at } = status;
  const rules = LOSS_RULES.filter((rule) => limits[rule]);
  return (
    <Section title="Floors">
      {rules.length === 0 && (
        <Hint>
          It has no loss limit. <To path={`/accounts/${account.id}/limits`}>Choose a programme, or set one.</To>
        </Hint>
      )}
      {rules.map((rule) => {
        const gauge = gauges[rule];
        if (!gauge) return <Hint key={rule}>The {FLOOR_NAMES[rule]} cannot be measured just now.</Hint>;
        const { left, floor, breach_floor = floor } = gauge;
        return (
          <Stack key={rule} gap={4}>
            <Gauge
              rule={rule}
              gauge={gauge}
              left={
                <Text span size="lg" fw={600}>
                  {money(left, currency)} left
                </Text>
              }
            />
            <Text size="sm">
              The floor is {money(breach_floor)}.{floor !== breach_floor && ` Fillgate closes at ${money(floor)}.`}
            </Text>
          </Stack>
        );
      })}
      <Hint>
        {open_risk === null && 'The open risk is unlimited, because a position or an order has no stop, or no price. '}
        {Boolean(open_risk) && `If every stop is hit, ${money(open_risk, currency)} more is lost. `}
        The day ends on {moment(day_ends_at)}.
        {at_reset &&
          ` As things stand, the ${FLOOR_NAMES[at_reset.rule]} then rises to ${money(at_reset.breach_floor)}, with ${money(at_reset.left)} left.`}
      </Hint>
    </Section>
  );
}
