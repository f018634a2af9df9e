import { Alert, Button, type ButtonProps, Group, Modal, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, type SubmitEvent, useRef, useState } from 'react';
import { answerOf, queries } from '../api/client';
import { type Scope, useMay } from '../api/seat';
import { toneOf } from './badges';
import { bodyFrom, type Field, type Fields, typedFrom, type Typed } from './fields';
import { Inputs } from './inputs';

export interface FormProps<Body, Answer> {
  fields?: Fields<Body>;
  initial?: object;
  /** What the button says. */
  verb: string | ((body: Partial<Body>) => string);
  color?: string;
  /** For a PATCH: what was not touched is left out, so that it cannot undo a change made meanwhile. */
  onlyChanges?: boolean;
  send: (body: Body) => Promise<{ data?: Answer }>;
  /** Shown in place of the form. Without it, the answer's message is a toast. */
  result?: (answer: Answer) => ReactNode;
  onDone?: (answer: Answer) => unknown;
  children?: ReactNode;
}

export function Form<Body, Answer>(props: FormProps<Body, Answer>) {
  const { initial = {}, verb, color, send, result, onDone, children } = props;
  const fields: Field[] = props.fields ?? [];
  const [edits, setEdits] = useState<Typed>({});
  const [tried, setTried] = useState(false);
  const form = useRef<HTMLFormElement>(null);
  const typed = { ...typedFrom(fields, initial), ...edits };
  const { body, problems } = bodyFrom(props.onlyChanges ? fields.filter(({ name }) => name in edits) : fields, typed);

  const call = useMutation({
    mutationFn: () => answerOf(send(body as Body)),
    onSuccess(answer) {
      if (!result) announce(answer);
      return onDone?.(answer);
    },
    onError({ message }) {
      // Its dialog was closed while it waited.
      if (!form.current) announce({ message, state: 'unknown' });
    },
    onSettled: () => void queries.invalidateQueries(),
  });

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    event.stopPropagation();
    setTried(true);
    if (Object.keys(problems).length === 0 && !call.isPending) call.mutate();
  };

  if (result && call.isSuccess) return result(call.data);
  return (
    <form ref={form} onSubmit={submit} noValidate>
      <Stack gap="sm">
        {typeof children === 'string' ? <Text size="sm">{children}</Text> : children}
        {fields.length > 0 && (
          <Inputs
            fields={fields}
            typed={typed}
            problems={tried ? problems : {}}
            onChange={(change) => setEdits({ ...edits, ...change })}
          />
        )}
        {call.error && <Alert color="red">{call.error.message}</Alert>}
        <Group justify="flex-end">
          <Button
            type="submit"
            color={color}
            variant={color === 'gray' ? 'default' : 'filled'}
            loading={call.isPending}
          >
            {typeof verb === 'string' ? verb : verb(body as Partial<Body>)}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

function announce(answer: unknown): void {
  const { message, state } = answer as { message?: unknown; state?: string };
  if (typeof message !== 'string') return;
  const color = toneOf(state ?? '');
  notifications.show({
    message,
    color,
    autoClose: color === 'yellow' ? false : 6000,
    closeButtonProps: { 'aria-label': 'Dismiss' },
  });
}

interface ActionProps<Body, Answer>
  extends Omit<FormProps<Body, Answer>, 'verb'>, Partial<Pick<FormProps<Body, Answer>, 'verb'>> {
  label: string;
  title?: string;
  /** Without this scope, the button is not there. */
  needs: Scope | undefined;
  button?: ButtonProps;
}

/** A button that opens a form. Everything that changes something is asked for through one. */
export function Action<Body, Answer>({ label, title = label, needs, button, ...form }: ActionProps<Body, Answer>) {
  const [opened, { open, close }] = useDisclosure();
  if (!useMay(needs)) return null;
  const onDone = (answer: Answer) => {
    if (!form.result) close();
    return form.onDone?.(answer);
  };
  return (
    <>
      <Button size="xs" variant={form.color ? 'light' : 'default'} color={form.color} {...button} onClick={open}>
        {label}
      </Button>
      <Modal opened={opened} onClose={close} title={title} closeOnClickOutside={false}>
        <Form<Body, Answer> verb={label} {...form} onDone={onDone} />
      </Modal>
    </>
  );
}
