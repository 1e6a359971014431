import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { saveToken, token } from "../api/token";

export function TokenForm({ onSaved }: { onSaved: () => void }): VNode {
  const [value, setValue] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    saveToken(value.trim());
    setValue("");
    onSaved();
  };
  return (
    <form class="token" onSubmit={submit}>
      <h1>This server needs its token</h1>
      <p>
        {token() && "The last one was not accepted. "}
        It is the one given to <code>frost serve</code>, or printed when it started.
      </p>
      <input
        type="password"
        aria-label="Token"
        required
        pattern="\s*[!-~]+\s*"
        value={value}
        onInput={(event) => setValue(event.currentTarget.value)}
      />
      <button class="button primary">Unlock</button>
    </form>
  );
}
