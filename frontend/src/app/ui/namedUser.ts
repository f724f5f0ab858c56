/** A user in a sentence. The quotes show any space around the name. `site` is empty for the default site. */
export function namedUser(user: string, site: string): string {
  return site ? `“${user}” of the site ${site}` : `“${user}”`;
}
