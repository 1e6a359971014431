import { createContext } from "preact";
import { useCallback, useContext, useEffect, useState } from "preact/hooks";
import { describeFailure } from "../ui/Notice";

export const pause = (milliseconds: number): Promise<void> =>
  new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Calls `load`, again after every interval if one is given, and on `refresh`. A failure keeps the last value. */
export function useLoaded<T>(load: () => Promise<T>, intervalMs?: number): [T | undefined, () => void] {
  const [value, setValue] = useState<T>();
  const [round, setRound] = useState(0);
  const refresh = useCallback(() => setRound((count) => count + 1), []);
  useEffect(() => {
    let current = true;
    const again = async () => {
      await pause(intervalMs ?? 0);
      if (current && intervalMs) refresh();
    };
    load()
      .then((loaded) => current && setValue(loaded))
      .catch(() => undefined) // the header shows a lost connection
      .finally(() => void again());
    return () => {
      current = false;
    };
  }, [load, intervalMs, round, refresh]);
  return [value, refresh];
}

/** Hears how each of the user's actions went: with the text of its failure, or none. */
export const Outcomes = createContext<(failure?: string) => void>(() => undefined);

export type Act = (subject: string, action: () => Promise<unknown>) => void;

/** Runs an action and reports its outcome. */
export function useAction(): [Act, boolean] {
  const report = useContext(Outcomes);
  const [busy, setBusy] = useState(false);
  const act: Act = (subject, action) => {
    setBusy(true);
    action()
      .then(() => report())
      .catch((error: unknown) => report(describeFailure(subject, error)))
      .finally(() => setBusy(false));
  };
  return [act, busy];
}
