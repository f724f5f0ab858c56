/**
 * How long to wait after a number of failures in a row. The wait doubles from `firstMs` up to `longestMs`. Up to half
 * of it is taken off at random, so that the tabs which lost one server do not all come back at once.
 */
export function backOffMs(failures: number, firstMs: number, longestMs: number): number {
  const whole = Math.min(longestMs, firstMs * 2 ** (failures - 1));
  return whole * (1 - Math.random() / 2);
}
