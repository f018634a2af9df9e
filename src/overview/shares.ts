/** How many items of each list an answer shows, so that it stays small. Short lists leave their room to long ones. */
export function shareOf(total: number, lengths: readonly number[]): number {
  const shownWith = (share: number) => lengths.reduce((shown, length) => shown + Math.min(length, share), 0);
  let share = total;
  while (share > 1 && shownWith(share) > total) share--;
  return share;
}
