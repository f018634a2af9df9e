const USUAL_SIZES = [5, 6, 10, 15, 20, 25, 50, 60, 100, 150, 200, 250, 300, 400, 500].map(
  (thousands) => thousands * 1000,
);
/** A challenge has ended before its balance strays further than this from its size. */
const FURTHEST = 0.15;

/** A guess at what a firm started an account with. Undefined if the balance is near no size that firms sell. */
export function usualSizeNear(balance: number | null | undefined): number | undefined {
  if (!balance) return undefined;
  const distance = (size: number) => Math.abs(balance / size - 1);
  return USUAL_SIZES.filter((size) => distance(size) <= FURTHEST).sort((a, b) => distance(a) - distance(b))[0];
}
