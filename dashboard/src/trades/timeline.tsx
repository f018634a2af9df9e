import { Group, Text, Timeline } from '@mantine/core';
import { counted } from '../../../src/wording/for-person';
import { prefixOf } from '../../../src/wording/ids';
import { usePriceWriter, type WritePrice } from '../account/prices';
import { api, at, type Schemas } from '../api/client';
import { Profit } from '../ui/badges';
import { elapsed, moment } from '../ui/format';
import { Hint, To } from '../ui/layout';
import { Maker } from './maker';
import { delaysInWords, fillInWords, heldFor, slippagesInWords } from './words';

type Trade = Schemas['TradeDetail'];
type Fill = Schemas['TradeFill'];

export function TradeTimeline({ trade }: { trade: Trade }) {
  const { fills, fills_left_out: leftOut, currency } = trade;
  const write = usePriceWriter(trade.account, trade.symbol);
  const steps = fills.flatMap((fill, index) => {
    const key = `${fill.deal} ${fill.effect}`;
    const lateMs = fill.execution?.signal_to_arrival_ms;
    // One order can be filled by several deals.
    const isNewOrder = fills[index - 1]?.order !== fill.order;
    return [
      leftOut && index === Math.floor(fills.length / 2) && (
        <Timeline.Item key="left out" title={`${counted(leftOut, 'fill')} not shown`} lineVariant="dashed" />
      ),
      isNewOrder && lateMs !== undefined && (
        <Timeline.Item key={`${key} signal`} title={fill.effect === 'opens' ? 'Signal to open' : 'Signal to close'}>
          <Text size="sm">It took {elapsed(lateMs)} to reach Fillgate.</Text>
        </Timeline.Item>
      ),
      <Timeline.Item key={key} title={fillInWords(fill, write)}>
        <FillDetails trade={trade} fill={fill} write={write} />
      </Timeline.Item>,
    ].filter(Boolean);
  });
  return (
    <Timeline active={trade.closed_at ? steps.length : steps.length - 1} bulletSize={14} lineWidth={2}>
      {steps}
      <Timeline.Item title={trade.closed_at ? 'Flat' : `${counted(trade.open_lots, 'lot')} still open`}>
        {trade.closed_at && (
          <Text size="sm">
            After {heldFor(trade)}, with <Profit amount={trade.net} currency={currency} /> in all.
          </Text>
        )}
      </Timeline.Item>
    </Timeline>
  );
}

function FillDetails({ trade, fill, write }: { trade: Trade; fill: Fill; write: WritePrice }) {
  const { by, net, note, execution } = fill;
  const sentences = [delaysInWords(execution ?? {}), slippagesInWords(fill, trade.currency, write)];
  return (
    <div className="wrap">
      <Hint>
        {moment(fill.at)}
        {by && (
          <>
            {' · '}
            <Maker source={by} />
          </>
        )}
        {net !== 0 && (
          <>
            {' · '}
            <Profit amount={net} currency={trade.currency} />
          </>
        )}
      </Hint>
      {note && note !== trade.note && <Text size="sm">“{note}”</Text>}
      {sentences.map((line, index) => (
        <Text key={index} size="sm">
          {line.join(' ')}
        </Text>
      ))}
      <Origins account={trade.account} fill={fill} />
    </div>
  );
}

/** A trade outlives its alert, instruction and request, so each is linked only once it has been found. */
function Origins({ account, fill: { by, request = '', instruction = '' } }: { account: string; fill: Fill }) {
  const once = (enabled: boolean) => ({ enabled, refetchInterval: false, staleTime: 60_000 }) as const;
  const hook = by?.id ?? '';
  const alertFound = api.useQuery(
    'get',
    '/v1/hooks/{hook}/alerts/{alert}',
    at({ hook, alert: instruction }),
    once(prefixOf(hook) === 'hk' && prefixOf(instruction) === 'alr'),
  ).isSuccess;
  const instructionFound = api.useQuery(
    'get',
    '/v1/instructions/{instruction}',
    at({ instruction }),
    once(prefixOf(instruction) === 'ins'),
  ).isSuccess;
  const requestFound = api.useQuery(
    'get',
    '/v1/accounts/{account}/requests/{request}',
    at({ account, request }),
    once(request !== ''),
  ).isSuccess;
  return (
    <Group fz="sm" mt={4} className="hidden-if-empty">
      {alertFound && <To path={`/hooks/${hook}/alerts/${instruction}`}>See the alert</To>}
      {instructionFound && <To path={`/instructions/${instruction}`}>See the instruction</To>}
      {requestFound && <To path={`/requests/${account}/${request}`}>See the request</To>}
    </Group>
  );
}
