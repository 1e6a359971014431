import type { VNode } from "preact";
import type { Server } from "../api/http";

interface Props {
  server: Server;
  parameters: URLSearchParams;
  onModelsChanged: () => Promise<void>;
}

export function TrainView({ server }: Props): VNode {
  return <main>This server has {server.models.length} models.</main>;
}
