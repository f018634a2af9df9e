/** One step of a script whose steps build on each other, so that the first failure ends it. */
export async function step(name, run) {
  await run();
  console.log(`ok  ${name}`);
}
