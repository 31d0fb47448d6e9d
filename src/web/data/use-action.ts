import { useContext, useState } from "preact/hooks";
import { type Problem, post, STOPPED } from "./api.ts";
import { refresh } from "./changes.ts";
import { Repository } from "./repository.ts";

export interface ApiAction<T> {
  isBusy: boolean;
  problem: Problem | undefined;
  /** Resolves with the answer, or with undefined if it failed. */
  send(path: string, body?: object): Promise<T | undefined>;
}

export function useAction<T>(): ApiAction<T> {
  const [state, setState] = useState<Omit<ApiAction<T>, "send">>({ isBusy: false, problem: undefined });
  const { isCutOff } = useContext(Repository);
  return {
    isBusy: state.isBusy,
    problem: state.problem === STOPPED && !isCutOff ? undefined : state.problem,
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
