import type { VNode } from "preact";

const paths = {
  move: "M12 4v16M8 8l-4 4 4 4M16 8l4 4-4 4",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  free: "M6 11h12v9H6zM8.5 11V7.5a3.5 3.5 0 0 1 6.8-1.2",
  protect: "M12 3.5l7 2.7v5.3c0 4.3-2.8 7.3-7 9-4.2-1.7-7-4.7-7-9V6.2z",
  undo: "M9 5l-4.5 4.5L9 14M5 9.5h9.5a5 5 0 0 1 0 10H11",
  redo: "M15 5l4.5 4.5L15 14M19 9.5H9.5a5 5 0 0 0 0 10H13",
  clear: "M5 7h14M10 7V4.5h4V7M7 7l.8 12.5h8.4L17 7",
  minus: "M6 12h12",
  plus: "M6 12h12M12 6v12",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 19.5h14",
  photo: "M4 5.5h16v13H4zM4 16l5-5 4.5 4.5L16 13l4 4M15.5 9h.01",
  camera: "M4 8h3.5L9 5.5h6L16.5 8H20v11H4zM12 10a3 3 0 1 0 0 6 3 3 0 0 0 0-6",
  copy: "M9 9h10.5v10.5H9zM5 15h-.5V4.5H15V5",
  done: "M5 12.5l4.5 4.5L19 7.5",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}

interface ButtonProps {
  icon: IconName;
  label: string;
  disabled?: boolean;
  onClick: () => void;
}

export function IconButton({ icon, label, disabled, onClick }: ButtonProps): VNode {
  return (
    <button class="icon-button" type="button" title={label} aria-label={label} disabled={disabled} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
