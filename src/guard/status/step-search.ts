/** Finds the largest size that passes a check, with few checks, since each one asks the terminal. */

export interface Largest<Refusal> {
  /** Undefined if even the least is refused. */
  passes: number | undefined;
  /** Why the next size is refused. Undefined if the most passes. */
  refusal: Refusal | undefined;
}

/**
 * Sizes are whole numbers, and whatever is above a refused one is taken to be refused too. A right `guess` costs two
 * checks. From a wrong one the strides double until they cross the answer, and then halve.
 */
export async function largestPassing<Refusal>(
  { least, most, guess }: { least: number; most: number; guess: number },
  refusalOf: (size: number) => Promise<Refusal | undefined>,
): Promise<Largest<Refusal>> {
  let [passed, refused] = [least - 1, most + 1];
  let refusal: Refusal | undefined;
  let size = Math.min(Math.max(guess, least), most);
  for (let stride = 1; refused - passed > 1; stride *= 2) {
    const found = await refusalOf(size);
    if (found === undefined) passed = size;
    else [refused, refusal] = [size, found];

    if (refused > most) size = Math.min(passed + stride, most);
    // After two refusals, the least is tried: a rule that bars every size is then found at once.
    else if (passed < least) size = stride === 1 ? refused - 1 : least;
    else size = Math.floor((passed + refused) / 2);
  }
  return { passes: passed < least ? undefined : passed, refusal };
}
