import { useEffect, useState } from "preact/hooks";
import { describeServer, ProblemError, type Server } from "./http";
import { PreviewSocket } from "./socket";

interface State {
  status: "connecting" | "open" | "lost" | "locked";
  /** What the server last said of itself. It outlives the connection. */
  server?: Server;
  socket?: PreviewSocket;
}

type Update = (change: Partial<State>) => void;

const firstDelayMs = 250;
const longestDelayMs = 4000;

/** Reconnects after every loss, until the signal fires or the server wants a token. */
async function stayConnected(update: Update, signal: AbortSignal): Promise<void> {
  let delayMs = firstDelayMs;
  while (!signal.aborted) {
    try {
      const server = await describeServer();
      update({ server });
      const socket = await PreviewSocket.open();
      signal.onabort = () => socket.close();
      update({ status: "open", socket });
      delayMs = firstDelayMs;
      await socket.closed;
    } catch (error) {
      if (error instanceof ProblemError && error.status === 401) {
        update({ status: "locked" });
        return;
      }
    }
    update({ status: "lost", socket: undefined });
    await new Promise((resolve) => setTimeout(resolve, delayMs));
    delayMs = Math.min(2 * delayMs, longestDelayMs);
  }
}

export function useConnection(): State & { retry: () => void } {
  const [state, setState] = useState<State>({ status: "connecting" });
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    void stayConnected((change) => setState((old) => ({ ...old, ...change })), stop.signal);
    return () => stop.abort();
  }, [attempt]);
  return { ...state, retry: () => setAttempt(attempt + 1) };
}
