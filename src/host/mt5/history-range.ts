/** MT5 can list a range of its history only as a whole. But it can count one without building the list. */

/** Narrowing a range further would cost more counts than the shorter list saves. */
const MAX_SURPLUS_FACTOR = 3;

interface PagedRange {
  fromS: number;
  toS: number;
  first: number;
}

/**
 * The end of a range from `fromS` that holds the `first` records and not many more. It takes one count if the whole
 * range is that short, and otherwise halves it until it is, or until a single second holds the surplus.
 */
export async function narrowedEndS(
  { fromS, toS, first }: PagedRange,
  countUpTo: (endS: number) => Promise<number>,
): Promise<number> {
  let [tooEarlyS, endS, count] = [fromS - 1, toS, await countUpTo(toS)];
  while (count > first * MAX_SURPLUS_FACTOR && endS - tooEarlyS > 1) {
    const middleS = Math.floor((tooEarlyS + endS) / 2);
    const counted = await countUpTo(middleS);
    if (counted < first) tooEarlyS = middleS;
    else [endS, count] = [middleS, counted];
  }
  return endS;
}
