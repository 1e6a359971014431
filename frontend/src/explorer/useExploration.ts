import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { inWorker } from "../masks/client";
import type { Exploration, Opened } from "../masks/explore";
import type { Params } from "../masks/types";
import { describeFailure } from "../ui/Notice";

export interface Subject extends Opened {
  name: string;
}

export interface Question {
  subject: Subject;
  params: Params;
  squashed: boolean;
}

export interface Answer {
  question: Question;
  exploration: Exploration;
}

/** Answers one question at a time and then turns to the newest, so a dragged slider builds no queue. */
export function useExploration(question: Question | undefined, onError: (text: string) => void): Answer | undefined {
  const [answer, setAnswer] = useState<Answer>();
  const [settled, setSettled] = useState<Question>();
  const working = useRef(false);
  useLayoutEffect(() => {
    if (!question || question === settled || working.current) return;
    const { subject, params, squashed } = question;
    working.current = true;
    inWorker("explore", { picture: squashed ? subject.squashed : subject.shaped, params, squashed })
      .then((exploration) => setAnswer({ question, exploration }))
      .catch((error: unknown) => onError(describeFailure(subject.name, error)))
      .finally(() => {
        working.current = false;
        setSettled(question);
      });
  }, [question, settled, onError]);
  return answer;
}
