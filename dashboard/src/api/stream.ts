import { useThrottledCallback } from '@mantine/hooks';
import { useEffect, useState } from 'react';
import { queries, type Schemas } from './client';

export type Figures = Pick<Schemas['AccountView'], 'balance' | 'equity' | 'credit' | 'margin_free'> & {
  positions: number | null;
};
type Frame = ({ type: 'account' } & Figures) | { type: 'subscribed' | 'engine_disconnected' | 'deal' };

const RECONNECT_MS = 2000;
/** Figures come every second. Old ones must not pass for live. */
const STALE_MS = 5000;

/** An account's figures while they are live. Any other event has the account's queries read again. */
export function useLiveFigures(account: string): Figures | undefined {
  const [figures, setFigures] = useState<Figures>();
  const reread = useThrottledCallback(() => {
    const predicate = ({ queryHash }: { queryHash: string }) => queryHash.includes(account);
    void queries.invalidateQueries({ predicate }, { cancelRefetch: false });
  }, 300);

  useEffect(() => {
    let socket: WebSocket;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const open = () => {
      socket = new WebSocket(`${location.origin.replace('http', 'ws')}/v1/accounts/${account}/stream`);
      socket.onmessage = ({ data }: MessageEvent<string>) => {
        const frame = JSON.parse(data) as Frame;
        if (frame.type !== 'account') {
          reread();
          return;
        }
        setFigures(frame);
        clearTimeout(timer);
        timer = setTimeout(() => setFigures(undefined), STALE_MS);
      };
      socket.onclose = () => {
        setFigures(undefined);
        clearTimeout(timer);
        timer = setTimeout(open, RECONNECT_MS);
      };
    };
    open();
    return () => {
      clearTimeout(timer);
      socket.onclose = socket.onmessage = null;
      socket.close();
    };
  }, [account, reread]);

  return figures;
}

export function openProfit(figures: Pick<Figures, 'balance' | 'equity' | 'credit'> | undefined): number | null {
  return figures?.equity == null || figures.balance === null
    ? null
    : figures.equity - figures.balance - (figures.credit ?? 0);
}
