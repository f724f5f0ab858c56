// The paths of the server's API that the page uses.

export const SESSIONS = "/api/assistance/sessions";
const INTERACT = "/api/dashboard/interact";

export function formPath(formId: string): string {
  return `/api/forms/${encodeURIComponent(formId)}`;
}

export function sessionPath(sessionId: string, ...route: string[]): string {
  return [SESSIONS, sessionId, ...route].join("/");
}

export function attachmentPath(attachmentId: string, ...route: string[]): string {
  return [INTERACT, "attachments", attachmentId, ...route].join("/");
}

/** Where the page answers a bridge agent's read or submit. */
export function resultPath(requestId: string): string {
  return `${INTERACT}/result/${requestId}`;
}
