import type { VNode } from "preact";
import { useConnection } from "./api/useConnection";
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
      {status === "locked" ? (
        <TokenForm onSaved={retry} />
      ) : (
        server && (
          <>
            {view === "translate" && <TranslateView server={server} socket={socket} />}
            {view === "train" && <TrainView server={server} parameters={parameters} onModelsChanged={refreshModels} />}
          </>
        )
      )}
    </>
  );
}
