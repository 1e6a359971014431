import type { VNode } from "preact";
import { useCallback, useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Server } from "../api/http";
import type { Photo, PreviewSocket, View } from "../api/socket";
import { describeFailure, Notice } from "../ui/Notice";
import { AnotherPhoto } from "../ui/PhotoPicker";
import { fetchFile, type Sample } from "../ui/samples";
import { useIncomingFiles } from "../ui/useIncomingFiles";
import { type Choice, withPhoto, withRoute } from "./choice";
import { Command, Download } from "./Download";
import { DriftScore, LockControls, PromptControls, SizeControls } from "./Panel";
import { RoutePicker } from "./RoutePicker";
import { type Route, routeFrom, routesOf } from "./routes";
import { Stage } from "./Stage";
import { Start } from "./Start";
import "./translate.css";
import "./viewer.css";
import { usePreview } from "./usePreview";
import type { Layer } from "./Viewer";

interface Props {
  active: boolean;
  server: Server;
  socket?: PreviewSocket;
  /** The name of the model to switch to. */
  model?: string;
  onPhoto: (photo: Photo) => void;
}

const mebibyte = 2 ** 20;

async function readPhoto(file: File, maxBytes: number): Promise<Photo> {
  if (file.size > maxBytes) {
    throw new Error(`the file is larger than ${maxBytes / mebibyte} MiB; save it as a JPEG or make it smaller`);
  }
  const buffer = await file.arrayBuffer().catch((cause: unknown) => {
    throw new Error("it cannot be read; choose one image file, not a folder", { cause });
  });
  return { name: file.name, bytes: new Uint8Array(buffer) };
}

function Progress({ done, onCancel }: { done: number; onCancel: () => void }): VNode {
  return (
    <div class="working">
      <span>Translating…</span>
      <progress aria-label="Translation" value={done > 0 ? done : undefined} />
      <button class="link" type="button" onClick={onCancel}>
        Cancel
      </button>
    </div>
  );
}

export function TranslateView({ active, server, socket, model, onPhoto }: Props): VNode {
  const routes = useMemo(() => routesOf(server.models), [server.models]);
  const [choice, setChoice] = useState<Choice>();
  const [view, setView] = useState<View>();
  const [layer, setLayer] = useState<Layer>("result");
  const [notice, setNotice] = useState<string>();
  const { preview, progress, strokes, cancel } = usePreview(socket, choice, view, (error, failed, shown) => {
    setNotice(describeFailure(failed.photo.name, error));
    // The controls go back to what the picture shows.
    setChoice(shown);
  });
  const shownPhoto = preview?.choice.photo;
  useEffect(() => shownPhoto && onPhoto(shownPhoto), [shownPhoto, onPhoto]);

  const update = useCallback((change: (old: Choice) => Choice) => {
    setNotice(undefined);
    setChoice((old) => old && change(old));
  }, []);
  const change = (changes: Partial<Choice>) => update((old) => ({ ...old, ...changes }));

  const asked = routes.find((route) => route.model.name === model);
  const followed = useRef<string>(undefined);
  useEffect(() => {
    if (asked && asked.key !== followed.current) update((old) => withRoute(old, asked));
    followed.current = asked?.key;
  }, [asked, update]);

  const lastOpened = useRef<Promise<File>>(undefined);
  const open = (name: string, loading: Promise<File>, route?: Route) => {
    lastOpened.current = loading;
    setNotice(undefined);
    loading
      .then((file) => readPhoto(file, server.maxUploadBytes))
      .then((photo) => {
        if (loading === lastOpened.current)
          setChoice((old) => withPhoto(old, photo, route ?? old?.route ?? asked ?? routes[0]));
      })
      .catch((error: unknown) => setNotice(describeFailure(name, error)));
  };
  const routeFor = (sample: Sample) => asked ?? routeFrom(routes, sample.domain) ?? choice?.route ?? routes[0];
  const openers = {
    onFile: (file: File) => open(file.name, Promise.resolve(file)),
    onSample: (sample: Sample) => open(sample.name, fetchFile(sample.url, sample.name), routeFor(sample)),
  };
  const dragging = useIncomingFiles(active, openers.onFile, setNotice);
  const giveUp = () => {
    cancel();
    setChoice(preview?.choice);
  };

  const busy = choice !== preview?.choice;
  return (
    <main class={dragging ? "studio translate dragging" : "studio translate"} hidden={!active} aria-busy={busy}>
      {preview && choice ? (
        <>
          <Stage key={shownPhoto} {...{ active, preview, choice, layer, strokes }} onChange={update} onView={setView} />
          <div class="controls">
            <RoutePicker
              routes={routes}
              picture={preview.source.picture}
              value={choice.route}
              onChange={(route) => update((old) => withRoute(old, route))}
            />
            <aside class="panel" aria-label="Settings">
              {choice.route.model.prompted && <PromptControls choice={choice} onChange={change} />}
              <LockControls choice={choice} onChange={change} />
              <DriftScore preview={preview} layer={layer} onLayer={setLayer} />
              <SizeControls choice={choice} preview={preview} maxPixels={server.maxWorkingPixels} onChange={change} />
              <Download preview={preview} onError={setNotice} />
              <Command preview={preview} />
              <AnotherPhoto {...openers} />
            </aside>
          </div>
        </>
      ) : (
        active && <Start asked={asked} routeFor={routeFor} {...openers} />
      )}
      {busy && <div class="progress late" />}
      {progress !== undefined && <Progress done={progress} onCancel={giveUp} />}
      {notice && <Notice text={notice} onDismiss={() => setNotice(undefined)} />}
    </main>
  );
}
