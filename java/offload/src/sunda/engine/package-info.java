/** Decides where work runs, and runs it there. Not part of the API. */
package sunda.engine;
