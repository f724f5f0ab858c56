/** Resolves when `work` does, or when the time is up. Work that is late is not cancelled: it goes on by itself. */
export async function waitAtMost<T>(milliseconds: number, work: Promise<T> | T): Promise<T | undefined> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeUp = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, milliseconds);
  });
  try {
    return await Promise.race([work, timeUp]);
  } finally {
    clearTimeout(timer);
  }
}
