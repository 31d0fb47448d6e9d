import { useState } from "preact/hooks";
import { type Problem, post } from "./api.ts";
import { refresh } from "./changes.ts";

export interface Action<T> {
  isBusy: boolean;
  problem: Problem | undefined;
  /** Resolves with the answer, or with undefined if it failed. */
  send(path: string, body?: object): Promise<T | undefined>;
}

export function useAction<T>(): Action<T> {
  const [state, setState] = useState<Omit<Action<T>, "send">>({ isBusy: false, problem: undefined });
  return {
    ...state,
    async send(path, body) {
      if (state.isBusy) return undefined;
      setState({ isBusy: true, problem: undefined });
      const { data, problem } = await post<T>(path, body);
      setState({ isBusy: false, problem });
      refresh();
      return data;
    },
  };
}
