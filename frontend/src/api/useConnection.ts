import { useCallback, useEffect, useState } from "preact/hooks";
import { describeServer, ProblemError, type Server } from "./http";
import { PreviewSocket } from "./socket";

interface State {
  status: "connecting" | "open" | "lost" | "refused" | "locked";
  /** What the server last said of itself. It outlives the connection. */
  server?: Server;
  socket?: PreviewSocket;
}

type Update = (change: Partial<State>) => void;

const retryDelayMs = 1000;

/** Connects, waits for the connection to end, and says why it did. */
async function connect(update: Update, signal: AbortSignal): Promise<State["status"]> {
  try {
    update({ server: await describeServer() });
  } catch (error) {
    return error instanceof ProblemError && error.status === 401 ? "locked" : "lost";
  }
  const socket = await PreviewSocket.open();
  if (!socket) return "refused";
  signal.onabort = () => socket.close();
  update({ status: "open", socket });
  await socket.closed;
  return "lost";
}

/** Reconnects after every loss, until the signal fires or the server wants a token. */
async function stayConnected(update: Update, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const status = await connect(update, signal);
    update({ status, socket: undefined });
    if (status === "locked") return;
    await new Promise((resolve) => setTimeout(resolve, retryDelayMs));
  }
}

export function useConnection(): State & { retry: () => void; refreshModels: () => Promise<void> } {
  const [state, setState] = useState<State>({ status: "connecting" });
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    void stayConnected((change) => setState((old) => ({ ...old, ...change })), stop.signal);
    return () => stop.abort();
  }, [attempt]);
  const refreshModels = useCallback(async () => {
    // A server that cannot be reached is asked again when it is rejoined.
    const server = await describeServer().catch(() => undefined);
    if (server) setState((old) => ({ ...old, server }));
  }, []);
  return { ...state, retry: () => setAttempt(attempt + 1), refreshModels };
}
