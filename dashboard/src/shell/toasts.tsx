/** Toasts have room of their own, so that they lie over no control and no figure. */
import './toasts.css';
import { Anchor, CloseButton, Group, Text } from '@mantine/core';
import { useMediaQuery } from '@mantine/hooks';
import { type ReactNode, useEffect } from 'react';
import { Link } from 'react-router';
import { api, at, type Schemas } from '../api/client';
import { outcomeOf, OutcomeText } from '../requests/outcome';
import { RequestTitle } from '../requests/request-title';
import { toneOf } from '../ui/badges';
import { Named, Sentence } from '../ui/sentence';
import { dismissToast, useToasts } from '../ui/toast';

const SHOWN_MS = 8000;
const FOLLOW_MS = 1000;
/** The menu is in view, and high enough to have free space. */
const ROOM_IN_MENU = '(min-width: 48em) and (min-height: 40em)';

function reserveHeight(bar: HTMLElement | null) {
  if (!bar) return;
  const { style } = document.documentElement;
  const observer = new ResizeObserver(() => style.setProperty('--toast-bar', `${bar.offsetHeight}px`));
  observer.observe(bar);
  return () => {
    observer.disconnect();
    style.removeProperty('--toast-bar');
  };
}

/** The shell has both places, and the window's size decides which is used. */
export function ShellToasts({ place }: { place: 'menu' | 'bar' }) {
  const hasRoom = useMediaQuery(ROOM_IN_MENU, false, { getInitialValueInEffect: false });
  if (place === 'bar') return !hasRoom && <Toasts inBar />;
  return <div className="toast-slot">{hasRoom && <Toasts />}</div>;
}

export function Toasts({ inBar }: { inBar?: true }) {
  return (
    <section ref={inBar && reserveHeight} className="toasts" data-bar={inBar} aria-label="Toasts" aria-live="polite">
      {useToasts().map((toast) =>
        'request' in toast ? (
          <RequestToast key={toast.id} first={toast.request} />
        ) : (
          <Frame
            key={toast.id}
            id={toast.id}
            tone={toneOf(toast.state ?? '')}
            title={<Sentence text={toast.message} />}
          />
        ),
      )}
    </section>
  );
}

/** One that warns stays until it is dismissed. */
function Frame({ id, tone, title, children }: { id: string; tone: string; title: ReactNode; children?: ReactNode }) {
  const stays = tone === 'yellow' || tone === 'red';
  useEffect(() => {
    if (stays) return;
    const timer = setTimeout(() => dismissToast(id), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [id, stays]);
  return (
    <div className="toast" style={{ '--tone': `var(--mantine-color-${tone}-6)` } as object}>
      <Group justify="space-between" wrap="nowrap" gap={0}>
        <Text size="sm" fw={children ? 600 : undefined}>
          {title}
        </Text>
        <CloseButton aria-label="Dismiss" onClick={() => dismissToast(id)} />
      </Group>
      {children}
    </div>
  );
}

function RequestToast({ first }: { first: Schemas['AccountRequest'] }) {
  const { account, request: id, replayed } = first;
  const { data, isError } = api.useQuery(
    'get',
    '/v1/accounts/{account}/requests/{request}',
    at({ account, request: id }),
    {
      enabled: replayed === true || !outcomeOf(first).isFinal,
      refetchInterval: ({ state }) => (state.data && outcomeOf(state.data).isFinal ? false : FOLLOW_MS),
      refetchIntervalInBackground: true,
    },
  );
  const request = { ...(data ?? first), account };
  const { label, tone, isFinal } = outcomeOf(request);
  return (
    <Frame
      id={id}
      tone={tone}
      title={
        <Anchor component={Link} to={`/requests/${account}/${id}`} underline="always" className="toast-link">
          {label}
        </Anchor>
      }
    >
      <Text size="xs" fw={500}>
        <RequestTitle {...request} /> on <Named id={account} plain />
      </Text>
      <Text size="xs" mt={2}>
        {replayed && 'It had arrived the first time, and was not sent again. '}
        {!request.replayed && <OutcomeText request={request} />}
        {isError && !isFinal && ' The gateway does not answer, so this may be out of date.'}
      </Text>
    </Frame>
  );
}
