/** As `Promise.all`, but it fails only once all have ended, so that none is still at work when the caller cleans up. */
export async function together<T>(works: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(works);
  return Promise.all(works);
}
