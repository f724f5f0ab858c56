import type { Control } from "../../core/hosts/page/match";
import type { Disclosure } from "./definition";
import type { Step } from "./names";
import type { Section } from "./sections";

/** One field as the page has it. A field of a list has one of these in each row. */
export interface PageField {
  controls: [Control, ...Control[]];
  /** Each control is one option. */
  isGroup: boolean;
  name: string;
  label: string;
  /** Which of several boxes under that label it is: "Month". */
  part?: string;
  /** From the innermost. */
  sections: Section[];
  steps: Step[];
  disclosure?: Disclosure;
  secretBecause?: string;
  /** For a field of a template row: the element that stands for it on the page. */
  template?: Element;
}
