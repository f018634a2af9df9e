import { Alert, Button, type ButtonProps, Group, Modal, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import { type MouseEvent, type ReactNode, type SubmitEvent, useRef, useState } from 'react';
import { answerOf, queries } from '../api/client';
import { mayHaveBeenTaken } from '../api/doubts';
import { type Scope, useMay } from '../api/session';
import { toneOf } from './badges';
import { bodyFrom, changedFields, type Field, type Fields, typedFrom, type Typed } from './fields';
import { Inputs } from './inputs';

interface FormProps<Body, Answer> {
  fields?: Fields<Body>;
  initial?: object;
  /** What the button says. */
  verb: string | ((body: Partial<Body>) => string);
  color?: string;
  /** For a PATCH: what was not changed is left out, so that it cannot undo a change made meanwhile. */
  onlyChanges?: boolean;
  /** Keeps it from being sent for now. */
  disabled?: boolean;
  send: (body: Body) => Promise<{ data?: Answer }>;
  /** Shown in place of the form. Without it, the answer's message is a toast. */
  result?: (answer: Answer) => ReactNode;
  onDone?: (answer: Answer) => unknown;
  children?: ReactNode;
}

/** The second click of a double click can land on a button that the first has just put there, or enabled again. */
function ignoreRepeatedClick(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}

/** Is sent once. Only a failure lets it be sent again. */
export function Form<Body, Answer>(props: FormProps<Body, Answer>) {
  const { initial = {}, verb, color, disabled, send, result, onDone, children } = props;
  const fields: Field[] = props.fields ?? [];
  const [edits, setEdits] = useState<Typed>({});
  const [before, setBefore] = useState<Typed>({});
  const [tried, setTried] = useState(false);
  const form = useRef<HTMLFormElement>(null);
  // Not state: a second submit can come before React has rendered the first.
  const isSent = useRef(false);
  const typed = { ...typedFrom(fields, initial), ...edits };
  const { body, problems } = bodyFrom(props.onlyChanges ? changedFields(fields, before, typed) : fields, typed);

  const call = useMutation({
    mutationFn: (attempt: { body: object; edits: Typed }) => answerOf(send(attempt.body as Body)),
    onSuccess(answer) {
      if (!result) announce(answer);
      return onDone?.(answer);
    },
    onError({ message }) {
      isSent.current = false;
      // Its dialog was closed while it waited.
      if (!form.current) announce({ message, state: 'unknown' });
    },
    onSettled: () => void queries.invalidateQueries(),
  });

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    event.stopPropagation();
    if (isSent.current || disabled) return;
    // After a lost answer the same body goes again, although the first call may have changed what the fields allow.
    const retry = mayHaveBeenTaken(call.error) && call.variables?.edits === edits ? call.variables : undefined;
    const isValid = retry !== undefined || Object.keys(problems).length === 0;
    setTried(!isValid);
    if (!isValid) return;
    isSent.current = true;
    call.mutate(retry ?? { body, edits });
  };

  const edit = (change: Typed) => {
    setBefore({ ...Object.fromEntries(Object.keys(change).map((name) => [name, typed[name]])), ...before });
    setEdits({ ...edits, ...change });
  };

  if (result && call.isSuccess) return result(call.data);
  return (
    <form ref={form} onSubmit={submit} noValidate>
      <Stack gap="sm">
        {typeof children === 'string' ? <Text size="sm">{children}</Text> : children}
        {fields.length > 0 && <Inputs fields={fields} typed={typed} problems={tried ? problems : {}} onChange={edit} />}
        {call.error && <Alert color="red">{call.error.message}</Alert>}
        <Group justify="flex-end">
          <Button
            type="submit"
            color={color}
            variant={color === 'gray' ? 'default' : 'filled'}
            loading={call.isPending}
            disabled={call.isSuccess || disabled}
            onClick={ignoreRepeatedClick}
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
  // Each opening gets a new form, even while the last one is still fading out.
  const [openings, setOpenings] = useState(0);
  const [opened, { open, close }] = useDisclosure(false, { onOpen: () => setOpenings(openings + 1) });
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
        <Form<Body, Answer> key={openings} verb={label} {...form} onDone={onDone} />
      </Modal>
    </>
  );
}
