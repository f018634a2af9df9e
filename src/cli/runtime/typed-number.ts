/** Throws for a number such as 100.000, which is a hundred to some people and a hundred thousand to others. */
export function refuseTwoReadings(name: string, typed: string): void {
  const [, whole, part] = /^([1-9]\d{0,2})[.,](\d{3})$/.exec(typed.trim()) ?? [];
  if (whole && part)
    throw new Error(`${name} is ${typed}, which can be read in two ways. Write ${whole}${part} or ${whole}.${part}0.`);
}
