import './builder.css';
import { Alert, Code, Grid, Text } from '@mantine/core';
import { useAccountName } from '../../api/session';
import { Action } from '../../ui/form';
import { Copyable, Hint, Loaded, Section, Warnings } from '../../ui/layout';
import { useHook } from '../context';
import { FORMATS } from '../words';
import { BuilderForm } from './builder-form';
import { choicesOf, placeProblems } from './choices';
import { EditingContext } from './controls';
import { DryRun } from './dry-run';
import { useDraft } from './stored-draft';
import { tradeSentence } from './trade-sentence';
import { useBuiltMessage } from './use-built-message';

export function Builder() {
  const { hook } = useHook();
  return <HookBuilder key={hook.id} />;
}

function HookBuilder() {
  const { hook } = useHook();
  const { draft, edit, startOver } = useDraft(hook.id);
  const nameOf = useAccountName();
  const { choices, problems: unreadable } = choicesOf(draft, hook.targets);
  const isReadable = Object.keys(unreadable).length === 0;
  const built = useBuiltMessage(isReadable ? choices : undefined);
  const refused = placeProblems(built.data?.problems ?? []);
  const problems = { ...refused.problems, ...unreadable };
  const hasMarks = Object.keys(problems).length > 0;
  const isSound = !hasMarks && refused.rest.length === 0;

  const reset = (
    <Action label="Start over" needs={undefined} send={() => Promise.resolve({ data: {} })} onDone={startOver}>
      This empties the form. Alerts that you have set up in TradingView stay as they are.
    </Action>
  );
  const dryRun = <DryRun message={isSound ? built.data?.message : undefined} inStrategy={draft.mode === 'strategy'} />;
  return (
    <Grid>
      <Grid.Col span={{ base: 12, md: 6 }}>
        <Section title="What the alert does" actions={reset}>
          <Hint>
            Any value can be one of TradingView's placeholders, such as <Code>{'{{plot_0}}'}</Code>.
          </Hint>
          <EditingContext value={{ draft, problems, edit }}>
            <BuilderForm />
          </EditingContext>
        </Section>
      </Grid.Col>
      <Grid.Col span={{ base: 12, md: 6 }}>
        <div className="builder-result">
          <Section title="Message" actions={dryRun}>
            {hook.format !== 'fillgate' && (
              <Alert color="yellow">
                This hook reads {FORMATS[hook.format]} messages, and the builder writes Fillgate's own. Paste your
                message into the dry run.
              </Alert>
            )}
            {hasMarks && <Alert color="red">There is no message until the marked fields are corrected.</Alert>}
            <Warnings texts={refused.rest} color="red" />
            {isSound && (
              <>
                <TradeSentence text={tradeSentence(choices, draft.accounts.map(nameOf))} />
                <Loaded query={built}>
                  {({ message, warnings }) => (
                    <>
                      <Copyable key={message} label="Paste into the alert's Message box" text={message} />
                      <Warnings texts={warnings} />
                    </>
                  )}
                </Loaded>
              </>
            )}
          </Section>
        </div>
      </Grid.Col>
    </Grid>
  );
}

/** Placeholders are the alert's own syntax, so they stand as code. */
function TradeSentence({ text }: { text: string }) {
  return (
    <Text size="lg" className="wrap" role="note" aria-label="The trade">
      {text.split(/(\{\{[^{}]*\}\})/).map((part, index) => (index % 2 === 1 ? <Code key={index}>{part}</Code> : part))}
    </Text>
  );
}
