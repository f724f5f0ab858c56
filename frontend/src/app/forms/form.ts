// What a form's widgets share: the open form, and the types of its submit.

import type { RefObject } from "react";
import type { DraftHandle, Fields, FormManifest, Result } from "../../core";
import type { WritableStore } from "../../core/store";
import type { AssistedDraft } from "../../react";
import type { Feedback } from "./feedback";
import type { SearchReferences } from "./references";

/** A sentence that says what was made, or the refusal. */
export type Outcome = Result<string>;

export interface Sending {
  values: Fields;
  /** What the page keeps beside the fields. */
  extras: Fields;
  /** Posts values to a path under the form's own, such as `records`. */
  post<T>(path: string, values: Fields): Promise<Result<T>>;
  /** `tidy` runs afterwards, unless the draft is cleared: after a refusal, or if it has changed meanwhile. */
  ifDraftStays(tidy: (draft: DraftHandle) => void): void;
}

export type Send = (sending: Sending) => Promise<Outcome>;

/** How an agent's submit differs from the button's. */
export interface SubmitOptions {
  /** Wraps each request, to send it again after an outage. */
  wrapPost?(post: Sending["post"]): Sending["post"];
  /** Clearing the form ends its AI help, unless this is set: a walkthrough has yet to hear the outcome. */
  keepsHelp?: boolean;
}

export interface Form {
  manifest: FormManifest;
  draft: DraftHandle;
  assist: AssistedDraft;
  feedback: WritableStore<Feedback | null>;
  element: RefObject<HTMLFormElement | null>;
  searchReferences: SearchReferences;
  /** Shows the outcome on the page and returns it. Without `send` it is what the submit button does. */
  submit(send?: Send, options?: SubmitOptions): Promise<Outcome>;
  /** A submit by the person. It has no outcome if it only repeats the press that has just emptied the form. */
  press(send?: Send): Promise<Outcome | undefined>;
}
