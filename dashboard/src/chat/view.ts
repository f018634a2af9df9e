/** What the views share: waiting for the tool's answer, drawing it, and a refusal. */
import { button, hint, nodesOf, notice, type Child } from './elements';
import { connect, type Envelope } from './host';
import { refusal } from './refusal';

interface View<Body> {
  /** Whether this is the tool's own answer, and not a refusal. */
  isAnswer: (body: object) => body is Body & object;
  draw: (body: Body, input: Record<string, unknown>) => Child;
  /** For when no answer reached the view. */
  unanswered: string;
  /** Called once for an answer, to read what more it needs. */
  onAnswer?: (body: Body) => Promise<void>;
}

const state = { isExpanded: false, leftOut: false, draw: (): Child => hint('Waiting for the answer…') };

/** A chat app cuts off a high view, so lists begin short, and one button shows the rest of them all. */
export function firstOf<Item>(items: readonly Item[], most: number): readonly Item[] {
  if (items.length > most) state.leftOut = true;
  return state.isExpanded ? items : items.slice(0, most);
}

/** Drawn only after that button is pressed. */
export const folded = (draw: () => Child): Child => firstOf([draw], 0).map((each) => each());

export function redraw(): void {
  const main = document.querySelector('main');
  const focused = [...document.querySelectorAll('button')].findIndex((each) => each === document.activeElement);
  state.leftOut = false;
  main?.replaceChildren(...nodesOf([state.draw(), expander()]));
  document.querySelectorAll('button')[focused]?.focus({ preventScroll: true });
}

function expander() {
  const toggle = () => {
    state.isExpanded = !state.isExpanded;
    redraw();
  };
  return state.leftOut && button(state.isExpanded ? 'Show less' : 'Show more', toggle);
}

export function show<Body>({ isAnswer, draw, unanswered, onAnswer }: View<Body>): void {
  let input: Record<string, unknown> = {};
  const onResult = (envelope: Envelope | undefined) => {
    const body = envelope?.body;
    if (body instanceof Object && isAnswer(body)) {
      state.draw = () => draw(body, input);
      void onAnswer?.(body).then(redraw);
    } else state.draw = () => (envelope ? refusal(envelope, input) : notice('plain', unanswered));
    redraw();
  };
  redraw();
  void connect({ onInput: (given) => (input = given), onResult, onContext: redraw });
}
