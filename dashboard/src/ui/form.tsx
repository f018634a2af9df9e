import { Button, type ButtonProps, Group, Modal, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { type MouseEvent, type ReactNode, type SubmitEvent, useEffect, useRef, useState } from 'react';
import { answerOf, queries, Refusal } from '../api/client';
import { mayHaveBeenTaken } from '../api/doubts';
import { type Scope, useMay } from '../api/session';
import { Failure } from './failure';
import {
  bodyFrom,
  changedFields,
  type Field,
  type Fields,
  placeProblems,
  shown,
  typedFrom,
  type Typed,
} from './fields';
import { Inputs } from './inputs';
import { toast } from './toast';

interface FormProps<Body, Answer> {
  fields?: Fields<Body>;
  initial?: object;
  /** What the button says. */
  verb: string | ((body: Partial<Body>) => string);
  color?: string;
  /** For a PATCH: what was not changed is left out, so that it cannot undo a change made meanwhile. */
  onlyChanges?: boolean;
  /** A part of a page: it can be sent whenever something in it was changed, and stays after that. */
  page?: boolean;
  /** Keeps it from being sent for now. */
  disabled?: boolean;
  send: (body: Body) => Promise<{ data?: Answer }>;
  /** Shown in place of the form. Without it, the answer's message is a toast. */
  result?: (answer: Answer) => ReactNode;
  onDone?: (answer: Answer) => unknown;
  children?: ReactNode;
  /** Below the fields, from what they hold now. */
  footer?: (body: Partial<Body>, typed: Typed) => ReactNode;
}

/** The second click of a double click can land on a button that the first has just put there, or enabled again. */
function ignoreRepeatedClick(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}

export function showFirstProblem(form: HTMLFormElement | null): void {
  const field = form?.querySelector<HTMLElement>('[aria-invalid=true]');
  // With the focus, a list of suggestions would open and cover the error.
  if (field?.ariaHasPopup) field.scrollIntoView({ block: 'center' });
  else field?.focus();
}

/** Is sent once. Only a failure lets it be sent again. */
export function Form<Body, Answer>(props: FormProps<Body, Answer>) {
  const { initial = {}, verb, color, page, send, result, onDone, children, footer } = props;
  const fields: Field[] = props.fields ?? [];
  const [edits, setEdits] = useState<Typed>({});
  const [held, setHeld] = useState<Typed>({});
  // What each field that has an edit held before it.
  const before = Object.fromEntries(Object.entries(held).filter(([name]) => name in edits));
  const [refusedTries, setRefusedTries] = useState(0);
  const form = useRef<HTMLFormElement>(null);
  // Not state: a second submit can come before React has rendered the first.
  const isSent = useRef(false);
  const typed = { ...typedFrom(fields, initial), ...edits };
  const { body, problems } = bodyFrom(props.onlyChanges ? changedFields(fields, before, typed) : fields, typed);

  const call = useMutation({
    mutationFn: (attempt: { body: object; edits: Typed }) => answerOf(send(attempt.body as Body)),
    async onSuccess(answer, attempt) {
      if (!result) toast(answer);
      await onDone?.(answer);
      if (!page) return;
      // The edits stay until the saved values have been read, or the old ones would show for a moment.
      await queries.invalidateQueries();
      const isSaved = (name: string, now: Typed) => now[name] === attempt.edits[name];
      setEdits((now) => Object.fromEntries(Object.entries(now).filter(([name]) => !isSaved(name, now))));
      setHeld(attempt.edits);
      isSent.current = false;
    },
    onError({ message }) {
      isSent.current = false;
      // Its dialog was closed while it waited.
      if (!form.current) toast({ message, state: 'unknown' });
    },
    onSettled: () => void queries.invalidateQueries(),
  });

  const isChanged = changedFields(fields, before, typed).length > 0;
  const disabled = props.disabled === true || (page ? !isChanged : call.isSuccess);
  const told = call.error instanceof Refusal ? call.error.details.problems : undefined;
  const { atFields, elsewhere } = placeProblems(shown(fields, typed), told ?? []);
  // What the gateway said of a field is out of date once that field is changed.
  const standing = Object.entries(atFields).filter(([name]) => call.variables?.edits[name] === edits[name]);
  const shownProblems = { ...Object.fromEntries(standing), ...(refusedTries > 0 && problems) };
  useEffect(() => {
    if (refusedTries > 0 || call.error) showFirstProblem(form.current);
  }, [refusedTries, call.error]);

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    event.stopPropagation();
    if (isSent.current || disabled) return;
    // After a lost answer the same body goes again, although the first call may have changed what the fields allow.
    const retry = mayHaveBeenTaken(call.error) && call.variables?.edits === edits ? call.variables : undefined;
    const isValid = retry !== undefined || Object.keys(problems).length === 0;
    setRefusedTries(isValid ? 0 : refusedTries + 1);
    if (!isValid) return;
    isSent.current = true;
    call.mutate(retry ?? { body, edits });
  };

  const edit = (change: Typed) => {
    setHeld({ ...Object.fromEntries(Object.keys(change).map((name) => [name, typed[name]])), ...before });
    setEdits({ ...edits, ...change });
  };

  if (result && call.isSuccess) return result(call.data);
  return (
    <form ref={form} onSubmit={submit} noValidate>
      <Stack gap="sm">
        {typeof children === 'string' ? <Text size="sm">{children}</Text> : children}
        {fields.length > 0 && <Inputs fields={fields} typed={typed} problems={shownProblems} onChange={edit} />}
        {footer?.(body as Partial<Body>, typed)}
        {call.error && !told && <Failure error={call.error} />}
        {elsewhere.length > 0 && <Failure error={{ message: elsewhere.join(' ') }} />}
        <Group justify="flex-end">
          {page && (
            <Text role="status" size="sm" c="dimmed">
              {isChanged ? 'Not saved yet' : call.isSuccess && 'Saved'}
            </Text>
          )}
          <Button
            type="submit"
            color={color}
            variant={color === 'gray' ? 'default' : 'filled'}
            loading={call.isPending}
            disabled={disabled}
            onClick={ignoreRepeatedClick}
          >
            {typeof verb === 'string' ? verb : verb(body as Partial<Body>)}
          </Button>
        </Group>
      </Stack>
    </form>
  );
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
      <Button variant={form.color ? 'light' : 'default'} color={form.color} {...button} onClick={open}>
        {label}
      </Button>
      <Modal opened={opened} onClose={close} title={title} closeOnClickOutside={false}>
        <Form<Body, Answer> key={openings} verb={label} {...form} onDone={onDone} />
      </Modal>
    </>
  );
}
