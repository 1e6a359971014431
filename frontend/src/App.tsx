import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Photo } from "./api/socket";
import { useConnection } from "./api/useConnection";
import { ExplorerView } from "./explorer/ExplorerView";
import { linkTo, usePlace, type View, views } from "./navigation";
import { TrainView } from "./train/TrainView";
import { TranslateView } from "./translate/TranslateView";
import logo from "./ui/logo.svg";
import { TokenForm } from "./ui/TokenForm";

const viewNames: Record<View, string> = { translate: "Translate", masks: "Masks", train: "Train" };

const statusText = {
  connecting: "Connecting…",
  open: "Connected",
  lost: "Reconnecting…",
  refused: "No previews: too many tabs are open, or a proxy blocks websockets. Retrying…",
  locked: "Locked",
};

export function App(): VNode {
  const { status, server, socket, retry, refreshModels } = useConnection();
  const { view, parameters } = usePlace();
  const [photo, setPhoto] = useState<Photo>();
  const locked = status === "locked";
  // Training may have added a model since.
  useEffect(() => {
    if (view === "translate") void refreshModels();
  }, [view, refreshModels]);
  return (
    <>
      <header class="bar">
        <a class="brand" href="./">
          <img src={logo} alt="" width={24} height={24} />
          frost
        </a>
        <nav aria-label="Views">
          {views.map((name) => (
            <a key={name} href={linkTo(name)} aria-current={name === view ? "page" : undefined}>
              {viewNames[name]}
            </a>
          ))}
        </nav>
        <span class={`connection ${status}`} role="status">
          <span>{statusText[status]}</span>
        </span>
      </header>
      {/* The first two views stay alive while hidden, and so keep their photos and strokes. */}
      {server && (
        <TranslateView
          active={view === "translate" && !locked}
          server={server}
          socket={socket}
          model={view === "translate" ? (parameters.get("model") ?? undefined) : undefined}
          onPhoto={setPhoto}
        />
      )}
      <ExplorerView active={view === "masks"} translated={photo} />
      {view === "train" && server && !locked && (
        <TrainView server={server} parameters={parameters} onModelsChanged={refreshModels} />
      )}
      {view !== "masks" && locked && <TokenForm onSaved={retry} />}
      {view !== "masks" && status === "lost" && !server && (
        <p class="unreachable">The server cannot be reached. Is frost serve still running? Masks works without it.</p>
      )}
    </>
  );
}
