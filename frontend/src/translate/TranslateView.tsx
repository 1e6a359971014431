import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import type { Server } from "../api/http";
import type { Photo, PreviewSocket } from "../api/socket";
import { describeFailure, Notice } from "../ui/Notice";
import { Download } from "./Download";
import { DriftScore, LayerPicker, MaskModePicker, RoutePicker } from "./Panel";
import { PhotoButton, SampleList, Welcome } from "./PhotoPicker";
import { fetchSample, readPhoto, type Sample } from "./photos";
import type { Choice } from "./Previewer";
import { type Route, routesOf } from "./routes";
import { type Layer, Stage } from "./Stage";
import "./translate.css";
import { useIncomingFiles } from "./useIncomingFiles";
import { usePreview } from "./usePreview";

interface Props {
  server: Server;
  socket?: PreviewSocket;
}

export function TranslateView({ server, socket }: Props): VNode {
  const routes = routesOf(server.models);
  const [choice, setChoice] = useState<Choice>();
  const [layer, setLayer] = useState<Layer>("after");
  const [notice, setNotice] = useState<string>();

  // After a failure the controls go back to what the picture shows.
  const revert = useCallback((error: unknown, failed: Choice, shown?: Choice) => {
    setNotice(describeFailure(failed.photo.name, error));
    setChoice(shown);
  }, []);
  const preview = usePreview(socket, choice, revert);

  const choose = (update: (old?: Choice) => Choice | undefined) => {
    setNotice(undefined);
    setChoice(update);
  };
  const change = (changes: Partial<Choice>) => choose((old) => old && { ...old, ...changes });
  const open = (name: string, loading: Promise<Photo>, suited?: Route) => {
    loading.then(
      (photo) =>
        choose((old) => ({
          photo,
          route: suited ?? old?.route ?? routes[0],
          maskMode: old?.maskMode ?? "fuzzy",
        })),
      (error: unknown) => setNotice(describeFailure(name, error)),
    );
  };
  const openFile = (file: File) => open(file.name, readPhoto(file, server.maxUploadBytes));
  const openSample = (sample: Sample) => {
    const suited = routes.find(({ from }) => from.toLowerCase().startsWith(sample.domain));
    open(sample.name, fetchSample(sample), suited);
  };
  const dragging = useIncomingFiles(openFile, () => setNotice("That holds no file. Copy or drag the image itself."));

  const busy = choice !== preview?.choice;
  return (
    <main class={dragging ? "translate dragging" : "translate"} aria-busy={busy}>
      {preview && choice ? (
        <>
          <Stage preview={preview} layer={layer} />
          <aside class="panel" aria-label="Settings">
            <RoutePicker routes={routes} value={choice.route} onChange={(route) => change({ route })} />
            <LayerPicker preview={preview} value={layer} onChange={setLayer} />
            <MaskModePicker value={choice.maskMode} onChange={(maskMode) => change({ maskMode })} />
            <DriftScore preview={preview} />
            <Download preview={preview} onError={setNotice} />
            <section class="another">
              <PhotoButton label="New photo" onFile={openFile} />
              <SampleList onSample={openSample} />
            </section>
          </aside>
        </>
      ) : (
        <Welcome routes={routes} onFile={openFile} onSample={openSample} />
      )}
      {busy && <div class="progress" role="progressbar" aria-label="Translating" />}
      {notice && <Notice text={notice} onDismiss={() => setNotice(undefined)} />}
    </main>
  );
}
