// What a form's widgets share: the open form, and the types of its submit.

import type { RefObject } from "react";
import type { DraftHandle, Fields, Result } from "../../core";
import type { WritableStore } from "../../core/store";
import type { AssistedDraft } from "../../react";
import type { Feedback } from "./feedback";
import type { FormSpec } from "./schema";

/** A sentence that says what was made, or the refusal. */
export type Outcome = Result<string>;

export interface Sending {
  values: Fields;
  /** What the page keeps beside the fields. */
  extras: Fields;
  /** Posts values to a path under the form's own, such as `records`. */
  post<T>(path: string, values: Fields): Promise<Result<T>>;
}

export type Send = (sending: Sending) => Promise<Outcome>;

/** How an agent's submit differs from the button's. */
export interface SubmitOptions {
  through?(post: Sending["post"]): Sending["post"];
  /** A walkthrough has yet to hear the outcome, so emptying the form does not end it. */
  keepsHelp?: boolean;
}

export interface Form {
  spec: FormSpec;
  draft: DraftHandle;
  assist: AssistedDraft;
  feedback: WritableStore<Feedback | null>;
  element: RefObject<HTMLFormElement | null>;
  /** Shows the outcome on the page and returns it. Without `send` it is what the submit button does. */
  submit(send?: Send, options?: SubmitOptions): Promise<Outcome>;
}
