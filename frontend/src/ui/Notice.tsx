import type { VNode } from "preact";

export function describeFailure(subject: string, error: unknown): string {
  return `${subject}: ${error instanceof Error ? error.message : String(error)}`;
}

export function Notice({ text, onDismiss }: { text: string; onDismiss: () => void }): VNode {
  return (
    <div class="notice">
      <p role="alert">{text}</p>
      <button type="button" onClick={onDismiss}>
        Dismiss
      </button>
    </div>
  );
}
