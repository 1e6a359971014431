// Runs in the page. It watches inputs, requests and drawn results from outside.

export interface Probe {
  /** For each input, the milliseconds until the first animation frame that has its result. */
  latencies: number[];
  /** Inputs whose result has not been drawn. */
  waiting: number[];
  /** Round trips to the worker for a new picture's mask. */
  maskTimes: number[];
  longTasks: number[];
}

declare global {
  var probe: Probe;
}

export function installProbe(): void {
  globalThis.probe = { latencies: [], waiting: [], maskTimes: [], longTasks: [] };
  const note = (event: Event) => probe.waiting.push(event.timeStamp);
  addEventListener("input", note, true);
  addEventListener("pointermove", (event) => event.buttons && note(event), true);
  new PerformanceObserver((list) => probe.longTasks.push(...list.getEntries().map(({ duration }) => duration))).observe(
    { type: "longtask" },
  );

  const before = <Target extends object>(
    target: Target,
    name: keyof Target,
    hook: (self: Target, first: unknown) => void,
  ) => {
    target[name] = new Proxy(target[name] as () => unknown, {
      apply(method, self: Target, values: unknown[]) {
        hook(self, values[0]);
        return Reflect.apply(method, self, values) as unknown;
      },
    }) as Target[keyof Target];
  };

  // A frame answers the inputs that came before the first step towards it.
  let answering: number[] | undefined;
  const begin = () => (answering ??= probe.waiting.splice(0));
  let lastPicture: number | undefined;
  before(Worker.prototype, "postMessage", (worker, message) => {
    const { task, input } = message as { task: string; input?: { id: number } };
    if (task !== "steer") return;
    begin();
    const started = performance.now();
    if (input?.id !== lastPicture)
      worker.addEventListener("message", () => probe.maskTimes.push(performance.now() - started), { once: true });
    lastPicture = input?.id;
  });
  before(WebSocket.prototype, "send", begin);
  before(CanvasRenderingContext2D.prototype, "clearRect", ({ canvas }) => {
    if (canvas.ariaLabel !== "Result") return;
    const inputs = answering ?? [];
    answering = undefined;
    requestAnimationFrame(() => probe.latencies.push(...inputs.map((time) => performance.now() - time)));
  });
}
