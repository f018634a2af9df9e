/** When the rounds of the part `day` are played, and which of them are compared. */
export const DAY_MS = 86_400_000;
export const ROUNDS_ON_FIRST_DAY = 48;
const LATER = { rounds: 70, everyDays: 14 };

const timesOf = (count, timeOf) => Array.from({ length: count }, (_, nth) => timeOf(nth));

/** From the start. The clock jumps from one to the next. */
export const ROUND_TIMES_MS = [
  ...timesOf(ROUNDS_ON_FIRST_DAY, (nth) => (nth * DAY_MS) / ROUNDS_ON_FIRST_DAY),
  ...timesOf(LATER.rounds, (nth) => (nth + 1) * LATER.everyDays * DAY_MS),
];

/** By then the longest retention has passed, which is the 400 days of hourly equity samples. */
export const SETTLED = ROUNDS_ON_FIRST_DAY + LATER.rounds / 2 - 1;
export const LAST = ROUND_TIMES_MS.length - 1;
/** The rounds whose figures are printed. */
export const SHOWN = [ROUNDS_ON_FIRST_DAY / 2 - 1, ROUNDS_ON_FIRST_DAY - 1, SETTLED, LAST];
