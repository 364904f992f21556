export interface Finding {
  subject: string;
  /** Only a problem makes `relay doctor` fail. */
  status: "ok" | "warning" | "problem";
  /** Unless all is well, it ends with the fix. */
  text: string;
}
