export interface PageProps {
  /** The values of the route's `:name` segments, decoded. */
  params: Record<string, string>;
}
