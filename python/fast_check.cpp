// snipgate._fast_check: the one call of the C API that is short enough for ctypes to slow it
// noticeably. See docs/python.md for the target.
#include <Python.h>

#include <array>
#include <cstddef>

#include "snipgate/snipgate.h"

namespace {

constexpr const char* kCapsuleName = "snipgate_result";

void free_result(PyObject* capsule) {
  snipgate_result_free(static_cast<snipgate_result*>(PyCapsule_GetPointer(capsule, kCapsuleName)));
}

// See _fast_check.pyi.
PyObject* check(PyObject* /*module*/, PyObject* const* arguments, Py_ssize_t count) {
  if (count != 4) {
    PyErr_SetString(PyExc_TypeError, "check() takes 4 arguments");
    return nullptr;
  }
  char* source = nullptr;
  Py_ssize_t size = 0;
  if (PyBytes_AsStringAndSize(arguments[1], &source, &size) != 0) {
    return nullptr;
  }
  const auto* validator = static_cast<const snipgate_validator*>(PyLong_AsVoidPtr(arguments[0]));
  const auto* names = static_cast<const char* const*>(PyLong_AsVoidPtr(arguments[2]));
  const std::size_t name_count = PyLong_AsSize_t(arguments[3]);
  if (PyErr_Occurred() != nullptr) {
    return nullptr;
  }

  PyThreadState* thread = PyEval_SaveThread();
  snipgate_result* result =
      snipgate_check(validator, source, static_cast<std::size_t>(size), names, name_count, nullptr);
  PyEval_RestoreThread(thread);
  if (result == nullptr) {
    return PyErr_NoMemory();
  }

  PyObject* owner = PyCapsule_New(result, kCapsuleName, free_result);
  if (owner == nullptr) {
    snipgate_result_free(result);
    return nullptr;
  }
  PyObject* address = PyLong_FromVoidPtr(result);
  PyObject* allowed = snipgate_result_ok(result) != 0 ? Py_True : Py_False;
  PyObject* answer = address != nullptr ? PyTuple_Pack(3, allowed, address, owner) : nullptr;
  Py_DecRef(address);
  Py_DecRef(owner);
  return answer;
}

}  // namespace

// NOLINTNEXTLINE(clang-finding-reserved-identifier): Python derives this name from the module's.
PyMODINIT_FUNC PyInit__fast_check() {
  // The way through `void (*)()` tells the compiler that the cast is meant.
  static std::array<PyMethodDef, 2> methods{
      {{"check", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(check)),
        METH_FASTCALL}}};
  static std::array<PyModuleDef_Slot, 2> slots{};
#ifdef Py_GIL_DISABLED
  slots[0] = {Py_mod_gil, Py_MOD_GIL_NOT_USED};
#endif
  static PyModuleDef module{.m_base = PyModuleDef_HEAD_INIT,
                            .m_name = "snipgate._fast_check",
                            .m_methods = methods.data(),
                            .m_slots = slots.data()};
  return PyModuleDef_Init(&module);
}
