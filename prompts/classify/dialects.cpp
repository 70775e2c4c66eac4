#include "prompts/classify/dialects.h"

#include <array>

namespace snipgate::pastes {
namespace {

Dialect python_dialect() {
  return {
      .language = kPython,
      .leading = WordSet("assert async await break class continue def del elif else except "
                         "finally for from global if import lambda nonlocal not pass raise "
                         "return try while with yield"),
      .joining = WordSet("and as async else for from if import in is not or"),
      .unary = WordSet("+ - ~ * ** @"),
      .binary = WordSet("+ - * / // % ** @ & | ^ << >> < > <= >= == != -> := = += -= *= /= //= "
                        "%= **= &= |= ^= <<= >>="),
      .own_tokens = WordSet("True False None def elif except lambda self raise __name__"),
      .own_functions = WordSet("dict enumerate float input int isinstance len open print range set "
                               "sorted tuple zip"),
      .own_objects = WordSet("alt ax df fig go itertools json math mpl np numpy os pandas pd pl "
                             "plt px random re scipy sm smf sns stats sys tf torch"),
      .own_members = WordSet("append columns describe dropna dtype dtypes groupby head iloc "
                             "items loc lower ndim read_csv shape strip to_csv upper")};
}

Dialect javascript_dialect() {
  return {
      .language = kJavaScript,
      .leading = WordSet("async await break case catch class const continue default delete do "
                         "else export extends finally for function if import let new return "
                         "switch throw try typeof var void while yield"),
      .joining = WordSet("as else extends from in instanceof of"),
      .unary = WordSet("+ - ~ ! ++ -- ... * @"),
      .binary = WordSet("+ - * / % ** & | ^ << >> >>> < > <= >= == != === !== && || ?? ? => = "
                        "+= -= *= /= %= **= &= |= ^= <<= >>= >>>= &&= ||= ?\?="),
      .own_tokens = WordSet("=> === !== ?. ?? ++ const let var new this true false null "
                            "undefined typeof export throw"),
      .own_functions = WordSet("$ alert fetch parseFloat parseInt require setInterval setTimeout"),
      .own_objects = WordSet("Array Date JSON Math Number Object Plotly Promise console d3 "
                             "document exports module process window"),
      .own_members = WordSet("addEventListener forEach getContext includes indexOf length "
                             "prototype push reduce slice splice then toFixed toLowerCase "
                             "toString toUpperCase trim")};
}

Dialect r_dialect() {
  return {
      .language = kR,
      .leading = WordSet("break else for function if next repeat while \\"),
      .joining = WordSet("else in"),
      .unary = WordSet("+ - ~ !"),
      .binary = WordSet("+ - * / ^ ** & | && || < > <= >= == != ~ : :: ::: $ @ |> := = <- <<- "
                        "-> ->>"),
      .own_tokens = WordSet("<- <<- |> :: $ ~ TRUE FALSE NULL NA na.rm iris mtcars"),
      .own_functions = WordSet(
          "abline aes aggregate apply as.Date as.character as.factor as.numeric barplot boxplot c "
          "cat cbind colMeans colnames cor curve data.frame dim factor geom_bar geom_line "
          "geom_point ggplot glm head hist ifelse install.packages is.na lapply length library lm "
          "matrix mean mutate names ncol nrow paste paste0 plot print rbind read.csv read.table "
          "rep "
          "rnorm rowSums runif sapply sd seq seq_len set.seed setwd subset summary t.test table "
          "tapply tibble write.csv"),
      .own_objects = WordSet(""),
      .own_members = WordSet("")};
}

}  // namespace

std::span<const Dialect> dialects() {
  static const std::array all{python_dialect(), javascript_dialect(), r_dialect()};
  return all;
}

}  // namespace snipgate::pastes
