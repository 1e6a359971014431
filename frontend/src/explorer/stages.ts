import { type MapName, modeNames, type ScaleName } from "../masks/types";

export type StageName = MapName | ScaleName | "all";

/** In the order in which they follow from each other. */
export const stages: Record<StageName, { name: string; line: string }> = {
  luminance: { name: "Luminance", line: "The photo without its colour. Everything else is worked out from this." },
  gradient: {
    name: "Gradient",
    line: "How fast the brightness changes at each pixel. Outlines and fine texture both light up.",
  },
  pooled: {
    name: "Pooled",
    line: "The gradient averaged over a block, with its signs. Texture cancels out and outlines remain.",
  },
  persistence: { name: "Persistence", line: "How much of each pixel's gradient survived that pooling." },
  membership: {
    name: "Membership",
    line: "How firmly a pixel belongs to the structure: its edge is both strong and persistent.",
  },
  fine: {
    name: "Fine balls",
    line: "Small patches, grouped by brightness, contrast, membership and place. One colour is one ball.",
  },
  coarse: {
    name: "Coarse balls",
    line: "The same grouping with larger patches and fewer balls, for the broad layout.",
  },
  lower: { name: "Lower, L", line: "The lower approximation: a membership that nearly all of a ball's patches reach." },
  upper: {
    name: "Upper, U",
    line: "The upper approximation: a membership that hardly any of a ball's patches exceed.",
  },
  boundary: {
    name: "Boundary",
    line: "U − L. It is wide where a ball mixes structure with plain patches, and so is uncertain.",
  },
  binary: {
    name: modeNames.binary,
    line: "A patch is trusted if its ball's mean is at least the median ball's, and otherwise not at all.",
  },
  fuzzy: { name: modeNames.fuzzy, line: "A patch is trusted by a blend of its own membership and its ball's mean." },
  fuzzy_rough: {
    name: modeNames.fuzzy_rough,
    line: "A patch's membership, discounted as far as its ball is uncertain.",
  },
  all: { name: "All three", line: "The three masks. Bright parts are held in place; dark ones are free to change." },
};

export const stageNames = Object.keys(stages) as StageName[];
