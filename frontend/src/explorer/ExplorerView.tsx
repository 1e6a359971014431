import type { VNode } from "preact";
import { useCallback, useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Photo } from "../api/socket";
import { inWorker } from "../masks/client";
import type { Params } from "../masks/types";
import { describeFailure, Notice } from "../ui/Notice";
import { Options } from "../ui/Options";
import { AnotherPhoto, Welcome } from "../ui/PhotoPicker";
import { fetchFile, type Sample } from "../ui/samples";
import { useIncomingFiles } from "../ui/useIncomingFiles";
import { Board } from "./Board";
import "./explorer.css";
import { Parameters } from "./Parameters";
import { type Subject, useExploration } from "./useExploration";

interface Props {
  active: boolean;
  /** The photo of the Translate view, to go on with. Nothing goes the other way: this view's photos stay here. */
  translated?: Photo;
}

export function ExplorerView({ active, translated }: Props): VNode {
  const [notice, setNotice] = useState<string>();
  const [subject, setSubject] = useState<Subject>();
  const [frosts, setFrosts] = useState<Params>();
  const [changed, setChanged] = useState<Params>();
  const [squashed, setSquashed] = useState(false);
  const [opening, setOpening] = useState(false);
  const params = changed ?? frosts;
  const question = useMemo(() => subject && params && { subject, params, squashed }, [subject, params, squashed]);
  const answer = useExploration(question, setNotice);

  // This loads the module as the page opens, so that it is there if the server then goes away.
  useEffect(() => void inWorker("defaults").then(setFrosts, () => undefined), []);

  const lastOpened = useRef<Promise<File>>(undefined);
  const open = useCallback((name: string, loading: Promise<File>) => {
    lastOpened.current = loading;
    setNotice(undefined);
    setOpening(true);
    Promise.all([loading.then((file) => inWorker("open", file)), inWorker("defaults")])
      .then(([opened, defaults]) => {
        setFrosts(defaults);
        if (loading === lastOpened.current) setSubject({ ...opened, name });
      })
      .catch((error: unknown) => setNotice(describeFailure(name, error)))
      .finally(() => loading === lastOpened.current && setOpening(false));
  }, []);
  const adopted = useRef<Photo>(undefined);
  useEffect(() => {
    if (!active || !translated || translated === adopted.current) return;
    adopted.current = translated;
    open(translated.name, Promise.resolve(new File([translated.bytes], translated.name)));
  }, [active, translated, open]);
  const openers = {
    onFile: (file: File) => open(file.name, Promise.resolve(file)),
    onSample: ({ name, url }: Sample) => open(name, fetchFile(url, name)),
  };
  const dragging = useIncomingFiles(active, openers.onFile, setNotice);

  const busy = opening || question !== answer?.question;
  return (
    <main class={dragging ? "studio explorer dragging" : "studio explorer"} hidden={!active} aria-busy={busy}>
      {answer && params && frosts ? (
        <Board answer={answer} onError={setNotice}>
          <Parameters params={params} frosts={frosts} onChange={setChanged} />
          <Options
            legend="Grid"
            kind="segments"
            values={[false, true]}
            isChosen={(value) => value === squashed}
            onChange={setSquashed}
            title={(value) =>
              value ? "Squashed to a square, as in training" : "In its own proportions, as for the lock"
            }
            label={(value) => (value ? "FROST's 286²" : "Photo's shape")}
          />
          <AnotherPhoto {...openers} />
        </Board>
      ) : (
        active && (
          <Welcome {...openers}>
            <h1>
              See what a mask <em>holds on to</em>
            </h1>
            <p>Follow a photo from its edges to FROST's three masks. It never leaves this browser.</p>
          </Welcome>
        )
      )}
      {busy && <div class="progress late" />}
      {notice && <Notice text={notice} onDismiss={() => setNotice(undefined)} />}
    </main>
  );
}
