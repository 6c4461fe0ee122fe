/** Told how far long work has come. */
export type Progress = (task: string, done: number, total: number) => void;
