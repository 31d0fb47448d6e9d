import { useLayoutEffect, useState } from "preact/hooks";
import { type Problem, read } from "./api.ts";
import { onRefresh } from "./changes.ts";

export interface ApiAnswer<T> {
  data?: T;
  problem?: Problem;
}

/**
 * What the API says at a path, kept up to date until it `isFinal`. When the path changes, the old answer stays until
 * the new one has come, so that a list does not blink at each letter of a search.
 */
export function useAnswer<T>(path: string | undefined, isFinal?: (data: T) => boolean): ApiAnswer<T> {
  const [answer, setAnswer] = useState<ApiAnswer<T>>({});
  useLayoutEffect(() => {
    if (path === undefined) return setAnswer({});
    let latest: T | undefined;
    let [isWanted, isReading, isOutdated] = [true, false, false];
    const load = async (): Promise<void> => {
      isOutdated = isReading;
      if (isReading || (latest !== undefined && isFinal?.(latest))) return;
      isReading = true;
      const { data, problem } = await read<T>(path);
      isReading = false;
      latest = data ?? latest;
      if (!isWanted) return;
      setAnswer({ data: latest, problem });
      if (isOutdated) await load();
    };
    void load();
    const stop = onRefresh(load);
    return () => {
      isWanted = false;
      stop();
    };
  }, [path]);
  return answer;
}
