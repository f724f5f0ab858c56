// The values in the model of rows. Each names the person it is about, who wrote it and when, as in "p3 agent 17".

export const personIn = (value) => value.split(" ")[0];
export const timeOf = (value) => Number(value.split(" ")[2]);
export const isAgents = (value) => value.includes(" agent ");
export const isHalfTyped = (value) => value.includes(" half ");
export const valuesOf = (rows) => rows.flatMap(Object.values);

/** Each value with the name of its control. */
export const cellsOf = (rows) =>
  rows.flatMap((row, at) => Object.entries(row).map(([key, value]) => [`people.${at}.${key}`, value]));
