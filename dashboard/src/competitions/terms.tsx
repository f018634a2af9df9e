import { Text } from '@mantine/core';
import type { Schemas } from '../api/client';
import { describeLimits } from '../limits/describe';
import { moment, money } from '../ui/format';
import { Facts, Section } from '../ui/layout';
import { Rows } from '../ui/rows';
import { RANKINGS } from './fields';

const percent = (figure: number) => `${figure.toFixed(2)}%`;

export function Terms({ competition }: { competition: Schemas['Competition'] }) {
  const {
    description,
    starts_at,
    ends_at,
    bankroll,
    currency,
    symbols,
    ranking,
    entrants,
    max_entrants,
    prices,
    limits,
    vetted,
  } = competition;
  const facts = {
    Starts: moment(starts_at),
    Ends: moment(ends_at),
    'Paper bankroll': bankroll === null ? 'Not funded yet' : money(bankroll, currency),
    Entrants: `${entrants} of ${max_entrants}`,
    Joining: vetted ? 'An operator admits each' : 'Open to every agent',
    'Ranked by': RANKINGS[ranking],
    Symbols: symbols.join(', '),
    Prices: {
      random_walk: 'A random walk',
      broker: "A broker's",
      organiser: 'A paper account, whose prices the organiser can set',
    }[prices],
  };
  return (
    <>
      {description && <Text className="wrap">{description}</Text>}
      <Facts facts={{ ...facts, ...describeLimits(limits, currency) }} />
    </>
  );
}

export function Standings({ board }: { board: Pick<Schemas['Leaderboard'], 'standings' | 'final'> }) {
  return (
    <Section title={board.final ? 'Final ranking' : 'Ranking'}>
      <Rows
        rows={board.standings}
        id={({ entry }) => entry}
        empty="Nobody is ranked yet."
        figures={['Equity', 'Return', 'Drawdown', 'Score']}
        columns={{
          Rank: ({ rank }) => rank,
          Entrant: ({ name }) => name,
          Equity: ({ equity }) => money(equity),
          Return: ({ return_percent }) => percent(return_percent),
          Drawdown: ({ drawdown_percent }) => percent(drawdown_percent),
          Score: ({ score }) => score.toFixed(2),
        }}
      />
    </Section>
  );
}
