import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { maskModes, type Point } from "../masks/types";
import { Options } from "../ui/Options";
import { Picture } from "../ui/Picture";
import { Slider } from "../ui/Slider";
import { Strip } from "../ui/Strip";
import { Export } from "./Export";
import { Figure } from "./Figure";
import { Inspector } from "./Inspector";
import { type Highlight, patchAt } from "./patches";
import { Ranges } from "./Ranges";
import { type StageName, stageNames, stages } from "./stages";
import type { Answer } from "./useExploration";

interface Props {
  answer: Answer;
  /** The settings' panel. */
  children: ComponentChildren;
  onError: (text: string) => void;
}

/** An exploration's pictures and numbers. */
export function Board({ answer: { question, exploration }, children, onError }: Props): VNode {
  const [stage, setStage] = useState<StageName>("fuzzy");
  const [showThrough, setShowThrough] = useState(0.2);
  const [point, setPoint] = useState<Point>({ x: 0.5, y: 0.5 });
  const [pointing, setPointing] = useState(false);
  const [charted, setCharted] = useState<Highlight>();
  const { picture, name, squashed } = question.subject;
  const { drawings } = exploration;
  const scale = stage === "coarse" ? stage : "fine";
  const highlight =
    charted ?? (pointing ? ({ scale, label: patchAt(exploration, scale, point).label } as const) : undefined);
  const onPoint = (at?: Point) => {
    setPointing(at !== undefined);
    if (at) setPoint(at);
  };
  return (
    <>
      <section class="stage">
        <div class="easel">
          <div
            class={stage === "all" ? "figures four" : "figures"}
            style={{ "--aspect": picture.width / picture.height }}
          >
            {stage === "all" && (
              <figure class="map-figure">
                <Picture source={picture} label="Your photo" />
                <figcaption>Photo</figcaption>
              </figure>
            )}
            {(stage === "all" ? maskModes : [stage]).map((shown, index) => (
              <Figure
                key={index}
                photo={picture}
                stage={shown}
                {...{ exploration, showThrough, point, highlight, onPoint }}
              />
            ))}
          </div>
        </div>
        <p class="line">{stages[stage].line}</p>
        <div class="toolbar">
          <Slider label="Show the photo" value={showThrough} step={0.05} onChange={setShowThrough} />
        </div>
      </section>
      <div class="controls">
        <Strip chosen={stage}>
          <Options<StageName>
            legend="Stage"
            kind="cards"
            values={stageNames}
            isChosen={(shown) => shown === stage}
            onChange={setStage}
            label={(shown) => (
              <>
                <span class={`thumbnail ${shown}`}>
                  {(shown === "all" ? maskModes : [shown]).map((each) => (
                    <Picture key={each} source={drawings[each].image} />
                  ))}
                </span>
                <span class="name">{stages[shown].name}</span>
              </>
            )}
          />
        </Strip>
        <aside class="panel numbers" aria-label="Numbers">
          <Ranges {...{ exploration, point }} onBall={setCharted} />
          <Inspector {...{ exploration, point }} />
          <Export {...{ name, squashed, exploration, stage, onError }} />
        </aside>
        <aside class="panel settings" aria-label="Parameters">
          {children}
        </aside>
      </div>
    </>
  );
}
