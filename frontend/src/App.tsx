import type { VNode } from "preact";
import { useConnection } from "./api/useConnection";
import { TranslateView } from "./translate/TranslateView";
import logo from "./ui/logo.svg";
import { TokenForm } from "./ui/TokenForm";

const statusText = {
  connecting: "Connecting…",
  open: "Connected",
  lost: "Reconnecting…",
  refused: "No previews: too many tabs are open, or a proxy blocks websockets. Retrying…",
  locked: "Locked",
};

export function App(): VNode {
  const { status, server, socket, retry } = useConnection();
  return (
    <>
      <header class="bar">
        <a class="brand" href="./">
          <img src={logo} alt="" width={24} height={24} />
          frost
        </a>
        <span class={`connection ${status}`} role="status">
          {statusText[status]}
        </span>
      </header>
      {status === "locked" ? (
        <TokenForm onSaved={retry} />
      ) : (
        server && <TranslateView server={server} socket={socket} />
      )}
    </>
  );
}
