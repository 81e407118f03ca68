/** The build loads a style sheet as text. */
declare module "*.css" {
  const text: string;
  export default text;
}

/** The bundle of src/views/app, which the build writes in. */
declare const APP_SCRIPT: string;
