import { Stack } from '@mantine/core';
import { type IChartApi, LineSeries } from 'lightweight-charts';
import { useEffect } from 'react';
import { useParams } from 'react-router';
import { api, type Schemas } from '../api/client';
import { Brand } from '../shell/public-page';
import { State } from '../ui/badges';
import { chartLine, useChart } from '../ui/chart';
import { Loaded, Page, Section } from '../ui/layout';
import { HowToJoin } from './how-to-join';
import { Standings, Terms } from './terms';

type Board = Schemas['PublicBoard'];

const COLORS = ['#4c6ef5', '#f76707', '#089981', '#be4bdb', '#f23645', '#1098ad', '#a68a00', '#868e96'];

const build = (chart: IChartApi) =>
  COLORS.map((color) => chart.addSeries(LineSeries, { color, lineWidth: 2, priceLineVisible: false }));

function Curves({ board: { curves, standings } }: { board: Board }) {
  const { chart, parts: lines, canvas } = useChart("The leaders' equity curves", 320, build);
  useEffect(() => {
    lines?.forEach((line, index) => {
      const curve = curves[index];
      line.applyOptions({ title: standings.find(({ entry }) => entry === curve?.entry)?.name.slice(0, 16) ?? '' });
      line.setData(chartLine((curve?.points ?? []).map(([atS = 0, equity = 0]) => ({ at: atS * 1000, equity }))));
    });
    chart?.timeScale().fitContent();
  }, [chart, lines, curves, standings]);
  return <Section title="Equity">{canvas}</Section>;
}

/** It needs no sign-in. */
export function PublicBoard() {
  const path = { slug: useParams().slug ?? '' };
  const query = api.useQuery(
    'get',
    '/v1/public/competitions/{slug}',
    { params: { path, query: { limit: 1000 } } },
    { refetchInterval: 3000 },
  );
  return (
    <Stack component="main" mih="100dvh" p="md">
      <Loaded query={query}>
        {(board) => (
          <Page title={board.competition.title} badges={<State of={board.status.toLowerCase()} />} actions={<Brand />}>
            <Section title="Terms">
              <Terms competition={board.competition} />
            </Section>
            {board.curves.length > 0 && <Curves board={board} />}
            <Standings board={board} />
            <HowToJoin competition={board.competition} isPublic />
          </Page>
        )}
      </Loaded>
    </Stack>
  );
}
